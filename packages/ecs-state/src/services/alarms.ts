import { failDeployment, isMonitored } from "./deployments.ts";
import { addEvent } from "./events.ts";
import type { Moment, Service } from "./service.ts";

/** The alarms that can still fail the service's deployment. */
export function watchedAlarmsOf({ rollout }: Service): string[] {
  const { enable, alarmNames = [] } = rollout?.configuration.alarms ?? {};
  return enable && rollout && isMonitored(rollout) && !rollout.rollback ? alarmNames : [];
}

/** `alarming` names those that have gone into ALARM since the deployment began. */
export function applyAlarms(service: Service, alarming: string[], moment: Moment): Service {
  const { rollout } = service;
  const triggeredAlarms = watchedAlarmsOf(service).filter((name) => alarming.includes(name));
  if (!rollout || triggeredAlarms.length === 0) return service;
  const text = `(deployment ${rollout.targetId}) deployment failed: alarm detected.`;
  const failure = {
    reason: "ECS deployment alarm: alarm detected.",
    cause: `these alarms were triggered: ${triggeredAlarms.join(", ")}`,
    rollBack: rollout.configuration.alarms?.rollback ?? false,
  };
  return failDeployment(
    addEvent({ ...service, rollout: { ...rollout, triggeredAlarms } }, text, moment),
    failure,
    moment,
  );
}
