const MASK = "****";
/** Shorter values would only garble a message. */
const LEAST_LENGTH = 3;
const CUT_MARK = "...";

/** An API's error may quote what it was sent: whole, inside JSON, or cut short. */
export function masked(message: string, secrets: Iterable<string>): string {
  const forms = [...secrets]
    .filter(({ length }) => length >= LEAST_LENGTH)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    // One secret may hold another.
    .sort((a, b) => b.length - a.length);
  return forms.reduce((text, form) => maskCutOff(text.replaceAll(form, MASK), form), message);
}

function maskCutOff(text: string, secret: string): string {
  const start = secret.slice(0, LEAST_LENGTH);
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    let length = LEAST_LENGTH;
    while (length < secret.length && text[at + length] === secret[length]) length++;
    // The secret may go on with dots of its own.
    const shown = text.slice(at, at + length + CUT_MARK.length).lastIndexOf(CUT_MARK);
    if (shown >= LEAST_LENGTH) text = text.slice(0, at) + MASK + text.slice(at + shown);
    else at += length - LEAST_LENGTH;
  }
  return text;
}
