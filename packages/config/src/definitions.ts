import { SETTINGS, type Setting, type Settings, serviceList, serviceUrl } from "./settings.ts";

/** What the settings need to know of an app. */
export interface ListedApp {
  name: string;
  port: number;
  urlSetting?: string;
  services: ListedService[];
}

interface ListedService {
  signingName: string;
  canGoUpstream?: boolean;
  goesUpstreamByDefault?: boolean;
}

/** Whether the upstream answers this service's calls. */
export function goesUpstream({ signingName, goesUpstreamByDefault }: ListedService, settings: Settings): boolean {
  if (settings.upstreamServices.includes(signingName)) return true;
  return Boolean(settings.upstream && goesUpstreamByDefault) && !settings.localServices.includes(signingName);
}

export type Definitions = Map<string, Setting>;

export const camelCase = (text: string) => text.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());

export const urlSettingOf = ({ name, urlSetting }: ListedApp) => urlSetting ?? `${camelCase(name)}Url`;

/** Every setting: the fixed ones, and those that follow from the apps that there are. */
export function definitionsFor(apps: ListedApp[]): Definitions {
  const namesOf = (matches: (service: ListedService) => unknown) =>
    apps.flatMap(({ services }) => services.filter(matches).map(({ signingName }) => signingName));
  const movable = namesOf((service) => service.canGoUpstream || service.goesUpstreamByDefault);
  const handedOver = namesOf((service) => service.goesUpstreamByDefault);
  return new Map<string, Setting>([
    ...Object.entries(SETTINGS),
    ["upstreamServices", serviceList("hand these to the upstream too", movable)],
    ["localServices", serviceList("keep these in Slipway although there is an upstream", handedOver)],
    ...apps.map((app) => [urlSettingOf(app), serviceUrl(app.name, app.port)] as const),
  ]);
}
