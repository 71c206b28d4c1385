/** Orders names so that each follows those that it depends on. If there is a cycle, gives its names. */
export function dependencyOrder(graph: Map<string, Set<string>>): { order: string[]; cycle: string[] } {
  const done = new Set<string>();
  const open: string[] = [];
  const visit = (name: string): string[] => {
    if (done.has(name)) return [];
    if (open.includes(name)) return open.slice(open.indexOf(name));
    open.push(name);
    const cycle = visitAll(graph.get(name) ?? []);
    open.pop();
    done.add(name);
    return cycle;
  };
  const visitAll = (names: Iterable<string>): string[] => {
    for (const name of names) {
      const cycle = visit(name);
      if (cycle.length > 0) return cycle;
    }
    return [];
  };
  const cycle = visitAll(graph.keys());
  return { order: [...done], cycle };
}
