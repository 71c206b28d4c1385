import { useEffect, useState } from "preact/hooks";
import { linkTo } from "../data/place.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/layout.tsx";

export const SECTIONS = [
  { title: "Queues", path: [], holds: [undefined] },
  { title: "Jobs", path: ["jobs"], holds: ["jobs"] },
  { title: "Clusters", path: ["clusters"], holds: ["clusters", "tasks"] },
  { title: "Repairs", path: ["repairs"], holds: ["repairs"] },
  { title: "Executions", path: ["executions"], holds: ["executions"] },
  { title: "Balancers", path: ["balancers"], holds: ["balancers"] },
];

const HELP: [string, string][] = [
  [`1 to ${SECTIONS.length}`, SECTIONS.map(({ title }) => title).join(", ")],
  ["j, k", "The next or the previous row. Enter opens it."],
  ["/", "Search the list of jobs"],
  ["Arrows", "Move in an array's grid. Enter opens a child."],
  ["f", "The next failed child in the grid"],
  ["Esc", "Close a dialog"],
  ["?", "This list"],
];

function moveAmongRows(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>("main td.name a")];
  const at = links.findIndex((link) => link.closest("tr")?.contains(document.activeElement));
  links[Math.max(0, at + step)]?.focus();
}

function actOn(key: string, showHelp: () => void): (() => void) | undefined {
  const section = SECTIONS[Number(key) - 1];
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (section) return () => location.assign(linkTo(section.path));
  if (key === "j" || key === "k") return () => moveAmongRows(key === "j" ? 1 : -1);
  if (key === "/" && search) return () => search.focus();
  return key === "?" ? showHelp : undefined;
}

/** Listens for the keys, and is the button that lists them. */
export function Shortcuts() {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const isBusy = event.target instanceof Element && event.target.closest("input, select, dialog");
      if (isBusy || event.ctrlKey || event.metaKey || event.altKey) return;
      const act = actOn(event.key, () => setOpen(true));
      if (act) event.preventDefault();
      act?.();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  return (
    <>
      <button
        type="button"
        class="icon"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => setOpen(true)}
      >
        ?
      </button>
      {isOpen && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          {(close) => (
            <>
              <Facts facts={HELP} />
              <div class="actions">
                <button type="button" onClick={close}>
                  Close
                </button>
              </div>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
