import type { JobGraph } from "@slipway/console-api";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { slipway } from "../data/api.ts";
import { formatCount, wordsOf } from "../data/format.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/place.ts";
import { Panel } from "../ui/layout.tsx";
import { Glyph } from "../ui/status.tsx";
import { layOut, NODE_SIZE } from "./graph-layout.ts";

const EVERY_MS = 2_000;

const px = (length = 0) => `${length}px`;

/** Nothing for a job that has no ties to others. */
export function GraphPanel({ id }: { id: string }) {
  const { data: graph } = useLive(id, () => slipway.graph(id), { everyMs: EVERY_MS });
  if (!graph || graph.nodes.length < 2) return null;
  return (
    <Panel title="Dependencies" tools={graph.isCut && `The nearest ${graph.nodes.length} jobs`}>
      <Drawing graph={graph} currentId={id} />
    </Panel>
  );
}

function Drawing({ graph, currentId }: { graph: JobGraph; currentId: string }) {
  const { width, height, corners, lines } = useMemo(() => layOut(graph), [JSON.stringify(graph.edges)]);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { x = 0, y = 0 } = corners.get(currentId) ?? {};
    const { clientWidth = 0, clientHeight = 0 } = box.current ?? {};
    box.current?.scrollTo(x + (NODE_SIZE.width - clientWidth) / 2, y + (NODE_SIZE.height - clientHeight) / 2);
  }, []);
  const namesBefore = (id: string) =>
    graph.nodes
      .filter((node) => graph.edges.some(({ from, to }) => from === node.id && to === id))
      .map(({ name }) => name);
  return (
    <div ref={box} class="graph">
      <div style={{ width: px(width), height: px(height) }}>
        <svg width={width} height={height} aria-hidden="true">
          {lines.map(({ path }) => (
            <path key={path} d={path} />
          ))}
          {lines.map(
            ({ path, label, labelAt }) =>
              label && (
                <text key={path} {...labelAt}>
                  {label}
                </text>
              ),
          )}
        </svg>
        {graph.nodes.map(({ id, name, status, arraySize }) => (
          <a
            key={id}
            href={linkTo(["jobs", id])}
            aria-current={id === currentId || undefined}
            title={[name, namesBefore(id).join(", ")].filter(Boolean).join(", after ")}
            style={{
              left: px(corners.get(id)?.x),
              top: px(corners.get(id)?.y),
              width: px(NODE_SIZE.width),
              height: px(NODE_SIZE.height),
            }}
          >
            <Glyph status={status} />
            <strong>{name}</strong>
            <small>
              {wordsOf(status)}
              {arraySize && ` · ${formatCount(arraySize)}`}
            </small>
          </a>
        ))}
      </div>
    </div>
  );
}
