import { slipway } from "../data/api.ts";
import { formatScope } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { currentPlace, linkTo } from "../data/place.ts";

const EVERY_MS = 5_000;

/** Links to `path` in the other accounts and regions that hold something. Nothing if there are none. */
export function OtherScopes({ path = currentPlace().path }: { path?: string[] }) {
  const { data } = useLive("", slipway.scopes, { everyMs: EVERY_MS });
  const others = data?.scopes.filter((other) => formatScope(other) !== formatScope(currentPlace().scope)) ?? [];
  if (others.length === 0) return null;
  return (
    <nav class="scopes" aria-label="Other accounts and regions in use">
      <span class="muted">In use:</span>
      {others.map((other) => (
        <a key={formatScope(other)} class="button" href={linkTo(path, {}, other)}>
          {formatScope(other)}
        </a>
      ))}
    </nav>
  );
}
