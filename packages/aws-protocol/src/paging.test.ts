import fc from "fast-check";
import { expect, it } from "vitest";
import { pageOfList } from "./paging.ts";
import { refusal } from "./refusal.ts";

const refuse = refusal("InvalidToken");

it("lists each item once and in order, though those already listed are removed between pages", () => {
  const property = fc.property(
    fc.uniqueArray(fc.string({ minLength: 1 })),
    fc.integer({ min: 1, max: 4 }),
    (names, limit) => {
      const listed = [];
      let token;
      do {
        const remaining = names.filter((name) => !listed.includes(name));
        const { items, nextToken } = pageOfList(remaining, String, { limit, token, refuse });
        expect(items).toHaveLength(Math.min(limit, remaining.length));
        listed.push(...items);
        token = nextToken;
      } while (token);
      expect(listed).toEqual(names.toSorted());
    },
  );
  fc.assert(property);
});

it("refuses another listing's token with the service's own error", () => {
  const page = (listing, token) => pageOfList(["a", "b"], String, { limit: 1, token, refuse, listing });
  const { nextToken } = page("mine");
  expect(page("mine", nextToken)).toEqual({ items: ["b"] });
  expect(() => page("other", nextToken)).toThrow(expect.objectContaining({ code: "InvalidToken" }));
});
