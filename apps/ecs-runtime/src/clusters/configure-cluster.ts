import type { Ecs } from "@slipway/aws-protocol";
import type { Cluster } from "@slipway/ecs-state";
import { checkCount, invalid } from "../input-checks.ts";

const INSIGHTS_LEVELS = ["enhanced", "enabled", "disabled"];

type Changes = Omit<Ecs.UpdateClusterRequest, "cluster">;

/** Checks and applies what CreateCluster and UpdateCluster share. What is not sent stays as it is. */
export function configureCluster(cluster: Cluster, changes: Changes): Cluster {
  checkChanges(changes);
  const { settings, configuration = cluster.configuration, serviceConnectDefaults } = changes;
  return {
    ...cluster,
    settings: settings?.length ? settings : cluster.settings,
    configuration,
    // An empty namespace is how a client removes it.
    serviceConnectNamespace: (serviceConnectDefaults?.namespace ?? cluster.serviceConnectNamespace) || undefined,
  };
}

function checkChanges({ settings = [], configuration }: Changes): void {
  checkCount("settings", settings, 1);
  for (const { name, value = "" } of settings) {
    if (!name) throw invalid("A cluster setting must have a name.");
    if (!INSIGHTS_LEVELS.includes(value))
      throw invalid(`The value of ${name} must be one of: ${INSIGHTS_LEVELS.join(", ")}.`);
  }
  const { logging, logConfiguration } = configuration?.executeCommandConfiguration ?? {};
  const hasDestination = Boolean(logConfiguration?.cloudWatchLogGroupName || logConfiguration?.s3BucketName);
  if (logging === "OVERRIDE" && !hasDestination) {
    throw invalid(
      "You must provide a log configuration, with a log group or a bucket, when logging is set to OVERRIDE.",
    );
  }
  if (logging && logging !== "OVERRIDE" && hasDestination) {
    throw invalid("You must set logging to 'OVERRIDE' when you supply a log configuration.");
  }
}
