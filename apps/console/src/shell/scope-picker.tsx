import type { Scope } from "@slipway/aws-protocol";
import { formatScope } from "../data/format.ts";
import { linkTo } from "../data/place.ts";
import { Action } from "../ui/dialog.tsx";
import { OtherScopes } from "../ui/other-scopes.tsx";

/** `section` is the list to open in the other scope, where this page's job or cluster does not exist. */
export function ScopePicker({ scope, section }: { scope: Scope; section: string[] }) {
  const open = async (field: (name: string) => string) =>
    location.assign(linkTo(section, {}, { account: field("account"), region: field("region") }));
  return (
    <Action label={formatScope(scope)} title="Account and region" confirm="Open" run={open}>
      <OtherScopes path={section} />
      <label>
        Account
        <input name="account" defaultValue={scope.account} required pattern="\d{12}" title="12 digits" />
      </label>
      <label>
        Region
        <input name="region" defaultValue={scope.region} required pattern="[\w\-]{1,63}" title="Such as eu-west-1" />
      </label>
    </Action>
  );
}
