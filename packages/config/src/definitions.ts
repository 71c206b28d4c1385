import { SETTINGS, type Setting, serviceUrl, upstreamServices } from "./settings.ts";

/** What the settings need to know of an app. */
export interface ListedApp {
  name: string;
  port: number;
  urlSetting?: string;
  services: { signingName: string; canGoUpstream?: boolean }[];
}

export type Definitions = Map<string, Setting>;

export const camelCase = (text: string) => text.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());

export const urlSettingOf = ({ name, urlSetting }: ListedApp) => urlSetting ?? `${camelCase(name)}Url`;

/** Every setting: the fixed ones, and those that follow from the apps that there are. */
export function definitionsFor(apps: ListedApp[]): Definitions {
  const optional = apps.flatMap(({ services }) => services.filter(({ canGoUpstream }) => canGoUpstream));
  return new Map<string, Setting>([
    ...Object.entries(SETTINGS),
    ["upstreamServices", upstreamServices(optional.map(({ signingName }) => signingName))],
    ...apps.map((app) => [urlSettingOf(app), serviceUrl(app.name, app.port)] as const),
  ]);
}
