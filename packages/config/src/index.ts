export { clientVariables } from "./client-variables.ts";
export { addSettingFlags, EPHEMERAL_FOLDER_PREFIX, readOptions, readSettings, SettingsError } from "./read-settings.ts";
export { SERVICE_PORTS, SETTINGS, type ServiceName, type Settings } from "./settings.ts";
export { checkVariableNames, flagOf, variableOf } from "./spelling.ts";
