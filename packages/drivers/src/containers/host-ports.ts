import type { ContainerSpec, PortBinding } from "../driver.ts";

/**
 * On AWS an awsvpc task has an address of its own, and a service's replicas have instances of their own. Here they
 * share one host, so they get the host port that they name if it is free, and any other if it is not.
 * This only spares replicas a start that must fail. What is really free, the runtime decides.
 */
export class HostPorts {
  private readonly holders = new Map<string, string>();

  /** `isTentative` says that the container should be made again, with any free ports, if it cannot start. */
  assign(spec: ContainerSpec, takesAny: boolean): { spec: ContainerSpec; isTentative: boolean } {
    const choose = (ports: PortBinding[]) =>
      ports.map((port) => (!takesAny && this.claim(spec.taskId, port) ? port : { ...port, hostPort: 0 }));
    const { sandbox } = spec;
    if (sandbox?.network) {
      const network = { ...sandbox.network, ports: choose(sandbox.network.ports) };
      return { spec: { ...spec, sandbox: { ...sandbox, network } }, isTentative: false };
    }
    if (!spec.mayMovePorts) return { spec, isTentative: false };
    const ports = choose(spec.ports);
    // Not judged by `ports`: a container that a crash left unrecorded may hold other ones.
    const isTentative = !takesAny && spec.ports.some(({ hostPort }) => hostPort !== 0);
    return { spec: { ...spec, ports }, isTentative };
  }

  release(taskId: string): void {
    for (const [port, holder] of this.holders) if (holder === taskId) this.holders.delete(port);
  }

  private claim(taskId: string, { hostPort, protocol }: PortBinding): boolean {
    const port = `${hostPort}/${protocol}`;
    if (!this.holders.has(port)) this.holders.set(port, taskId);
    return this.holders.get(port) === taskId;
  }
}
