/** Every region has six, so that any zone that a real configuration names is there. */
export function zonesOf(region: string): { name: string; id: string }[] {
  const short = region.replace(/(north|south|east|west|central|gov)/g, (word) => word.charAt(0)).replaceAll("-", "");
  return [..."abcdef"].map((letter, i) => ({ name: region + letter, id: `${short}-az${i + 1}` }));
}

export const zoneIdOf = (region: string, zone: string) => zonesOf(region).find(({ name }) => name === zone)?.id;
