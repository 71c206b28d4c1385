const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

const TYPE_TESTS = {
  structure: isObject,
  map: isObject,
  list: Array.isArray,
  string: (value) => typeof value === "string",
  blob: (value) => typeof value === "string",
  boolean: (value) => typeof value === "boolean",
  integer: (value) => Number.isInteger(value) && Math.abs(value) <= 2 ** 31,
  long: Number.isSafeInteger,
  double: Number.isFinite,
  float: Number.isFinite,
  timestamp: Number.isFinite,
  document: () => true,
};

/** Each way in which a JSON value departs from a shape of the model. SDKs drop or coerce most of these unseen. */
export function shapeFaults(model, shapeName, value, path = shapeName) {
  const shape = model.shapes[shapeName];
  if (!TYPE_TESTS[shape.type](value)) return [`${path} is ${JSON.stringify(value)}, which is no ${shape.type}`];
  if (shape.enum && !shape.enum.includes(value)) return [`${path} is ${value}, which is not in its enum`];
  if (!["structure", "map", "list"].includes(shape.type)) return [];
  const missing = (shape.required ?? []).filter((member) => !Object.hasOwn(value, member));
  return [
    ...missing.map((member) => `${path}.${member} is missing`),
    ...Object.entries(value).flatMap(([key, member]) => {
      if (shape.members && !Object.hasOwn(shape.members, key)) return `${path}.${key} is not in the model`;
      return shapeFaults(model, shape.members?.[key] ?? shape.member ?? shape.value, member, `${path}.${key}`);
    }),
  ];
}
