// Commands that work as pasted. Each names this endpoint, account and region, so none can reach a real account.
import { slipway } from "../data/api.ts";
import { formatCommand } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { currentPlace } from "../data/place.ts";

export function AwsCommand({ words }: { words: string }) {
  const { account, region } = currentPlace().scope;
  const keys = `AWS_ACCESS_KEY_ID=${account} AWS_SECRET_ACCESS_KEY=slipway`;
  return (
    <code>{`${keys} ${formatCommand(["aws", "--endpoint-url", location.origin, "--region", region])} ${words}`}</code>
  );
}

export function FirstJobCommand() {
  const { data } = useLive("", slipway.program, { isFinal: () => true });
  if (!data) return null;
  const { account, region } = currentPlace().scope;
  const flags = ["--endpoint", location.origin, "--account", account, "--region", region];
  return <code>{formatCommand([...data.command, "run", ...flags, "busybox", "--", "echo", "hello"])}</code>;
}
