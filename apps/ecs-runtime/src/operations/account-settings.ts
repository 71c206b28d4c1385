import { type Ecs, ecsErrors, ecsService, parseArn, type Scope, scopeKey } from "@slipway/aws-protocol";
import { accountSettings } from "@slipway/ecs-state";
import type { Transaction } from "@slipway/store";
import { readAccountSetting, readAccountSettings, SETTING_VALUES } from "../clusters/account-settings.ts";
import { pageOf, SHORT_PAGE } from "../listing.ts";
import type { Operation } from "../operation.ts";
import { rootOf } from "../references.ts";

const MOST_SETTINGS = 1_000;
const MOST_ARN_CHARACTERS = 2_048;

const typeOf = (name: Ecs.SettingName): Ecs.SettingType => (name === "guardDutyActivate" ? "aws_managed" : "user");

function principalFrom(scope: Scope, arn: string | undefined): string {
  if (arn && (parseArn(arn)?.service !== "iam" || arn.length > MOST_ARN_CHARACTERS)) {
    throw ecsErrors.invalidParameter("The principalArn is not the ARN of an IAM user, role or root user.");
  }
  return arn || rootOf(scope);
}

/** With no value, it removes the principal's own setting. */
async function changeSetting(
  tx: Transaction,
  scope: Scope,
  request: Ecs.DeleteAccountSettingRequest & { value?: string },
): Promise<{ setting: Ecs.Setting }> {
  const { name, value } = request;
  const principalArn = principalFrom(scope, request.principalArn);
  if (typeOf(name) === "aws_managed") throw ecsErrors.invalidParameter(`The setting ${name} is managed by AWS.`);
  if (value !== undefined && !SETTING_VALUES[name].includes(value)) {
    throw ecsErrors.invalidParameter(`The value of ${name} must be one of: ${SETTING_VALUES[name].join(", ")}.`);
  }
  const current = await readAccountSettings(tx, scope);
  const old = current.find((setting) => setting.name === name && setting.principalArn === principalArn);
  const settings = current.filter((setting) => setting !== old);
  if (value !== undefined) settings.push({ principalArn, name, value });
  if (settings.length > MOST_SETTINGS) {
    throw ecsErrors.invalidParameter(`An account can have at most ${MOST_SETTINGS} settings in a region.`);
  }
  tx.put(accountSettings, { scopeKey: scopeKey(scope), settings });
  return { setting: { name, value: value ?? old?.value, principalArn, type: "user" } };
}

export const putAccountSetting: Operation<"PutAccountSetting"> = (input, { store, scope }) =>
  store.transact((tx) => changeSetting(tx, scope, input));

export const putAccountSettingDefault: Operation<"PutAccountSettingDefault"> = (input, context) =>
  putAccountSetting(input, context);

export const deleteAccountSetting: Operation<"DeleteAccountSetting"> = (input, { store, scope }) =>
  store.transact((tx) => changeSetting(tx, scope, input));

export const listAccountSettings: Operation<"ListAccountSettings"> = async (input, { store, scope }) => {
  const { value: wanted, effectiveSettings } = input;
  if (wanted && !input.name) throw ecsErrors.invalidParameter("A value filter needs the name of a setting.");
  const principalArn = principalFrom(scope, input.principalArn);
  const names = input.name ? [input.name] : ecsService.shape("SettingName").array().parse(Object.keys(SETTING_VALUES));
  const settings = await store.transact(async (tx) => {
    const stored = await readAccountSettings(tx, scope);
    const found: Ecs.Setting[] = [];
    for (const name of names) {
      const own = stored.find((setting) => setting.name === name && setting.principalArn === principalArn);
      if (own) found.push({ ...own, type: typeOf(name) });
      else if (effectiveSettings) {
        const value = await readAccountSetting(tx, scope, name);
        found.push({ name, value, principalArn: rootOf(scope), type: typeOf(name) });
      }
    }
    return found.filter(({ value }) => !wanted || value === wanted);
  });
  const listing = ["account-settings", principalArn, input.name, effectiveSettings];
  const { items, nextToken } = pageOf(settings, { maxResults: SHORT_PAGE, ...input }, listing);
  return { settings: items, nextToken };
};
