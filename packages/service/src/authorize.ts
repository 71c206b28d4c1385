import type { Access, Authorize, RoleSession } from "@slipway/aws-protocol";
import type { AppContext } from "./module.ts";

/** Checks the calls that are made with a role. The user's own have none, and cost nothing here. */
export function createAuthorize(context: Pick<AppContext, "store" | "settings" | "modules">): Authorize {
  async function check(access: Access, session: RoleSession): Promise<void> {
    const { caller, service } = access;
    const module = context.modules.find(({ signingName }) => signingName === service.signingName);
    const [iam, own] = await Promise.all([import("@slipway/iam"), module?.permissions?.()]);
    const needs = (await own?.permissionsOf(access, context.store)) ?? iam.usualPermissions(access);
    await iam.checkAccess(context, caller.scope, session, needs, service.model.protocol);
  }
  return (access) => {
    const { session } = access.caller;
    return session && context.settings.iam !== "off" ? check(access, session) : undefined;
  };
}
