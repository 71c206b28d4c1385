import { useLayoutEffect, useRef } from "preact/hooks";
import { type GraphLayout, NODE_SIZE } from "../jobs/graph-layout.ts";
import { Glyph } from "./status.tsx";

interface DrawingProps {
  layout: GraphLayout;
  nodes: { id: string; name: string; status: string; title: string; detail: string; href?: string }[];
  /** It is marked, and scrolled to at first. */
  currentId?: string;
}

const px = (length = 0) => `${length}px`;

export function Drawing({ layout: { width, height, corners, lines }, nodes, currentId }: DrawingProps) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { x = 0, y = 0 } = corners.get(currentId ?? "") ?? {};
    const { clientWidth = 0, clientHeight = 0 } = box.current ?? {};
    box.current?.scrollTo(x + (NODE_SIZE.width - clientWidth) / 2, y + (NODE_SIZE.height - clientHeight) / 2);
  }, []);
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
        {nodes.map(({ id, name, status, href, title, detail }) => (
          <a
            key={id}
            href={href}
            aria-current={id === currentId || undefined}
            title={title}
            style={{
              left: px(corners.get(id)?.x),
              top: px(corners.get(id)?.y),
              width: px(NODE_SIZE.width),
              height: px(NODE_SIZE.height),
            }}
          >
            <Glyph status={status} />
            <strong>{name}</strong>
            <small>{detail}</small>
          </a>
        ))}
      </div>
    </div>
  );
}
