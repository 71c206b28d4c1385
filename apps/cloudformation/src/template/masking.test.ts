import { expect, it } from "vitest";
import { masked } from "./masking.ts";

it.each([
  ["whole", "Value 'hunter2' or hunter2", ["hunter2"], "Value '****' or ****"],
  ["inside JSON", JSON.stringify(['a"b\nc']), ['a"b\nc'], '["****"]'],
  ["cut short", "Value 'user:swordf...' is too long", ["swordfish"], "Value 'user:****...' is too long"],
  ["cut short before its own dot", "'sword...'", ["sword.fish"], "'****...'"],
  ["that holds another", "swordfish", ["sword", "swordfish"], "****"],
  ["but not what only begins like it", "a sword, and so on...", ["swordfish", "on"], "a sword, and so on..."],
])("masks a secret %s", (_, message, secrets, shown) => expect(masked(message, secrets)).toBe(shown));
