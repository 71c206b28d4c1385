// Apart from the records, so that start-up can ask whether Cloud Map is needed.

/** Watches the tasks of services that have a registry. Its ids are tasks'. */
export const REGISTRATION_QUEUE = "task-registration";
/** Of every account and region. */
export const ALL_REGISTRIES = "cloud-map-services";
