// SPARQL's words, and colours for its text.

import { element } from "./listbox.js";

export const KEYWORDS = `SELECT WHERE FILTER OPTIONAL ORDER GROUP BY LIMIT OFFSET DISTINCT COUNT AS DESC ASC BIND
  VALUES UNION MINUS NOT EXISTS HAVING PREFIX BASE CONSTRUCT DESCRIBE ASK FROM NAMED GRAPH SERVICE SILENT REDUCED
  LATERAL UNDEF IN SUM AVG MIN MAX SAMPLE GROUP_CONCAT SEPARATOR STR LANG LANGMATCHES DATATYPE BOUND IRI URI BNODE
  RAND ABS CEIL FLOOR ROUND CONCAT STRLEN UCASE LCASE ENCODE_FOR_URI CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER
  YEAR MONTH DAY HOURS MINUTES SECONDS TIMEZONE TZ NOW UUID STRUUID MD5 SHA1 SHA256 SHA384 SHA512 COALESCE IF STRLANG
  STRDT sameTerm isIRI isURI isBlank isLiteral isNumeric REGEX SUBSTR REPLACE true false a`.split(/\s+/);

const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<string>"(?:[^"\\]|\\.)*(?:"|$)|'(?:[^'\\]|\\.)*(?:'|$)|\b\d+(?:\.\d+)?\b)/,
    /(?<term><[^<>\s]*>|\b[\w-]*:[\w-]*)/,
    /(?<variable>[?$]\w+)/,
    new RegExp(`\\b(?<keyword>${KEYWORDS.join("|")})\\b`),
  ].map((part) => part.source).join("|"),
  "gi",
);

// Says whether a place in a line is inside a comment or a string.
export function isInText(line, place) {
  return [...line.matchAll(TOKEN)].some(
    (token) => /^[#"']/.test(token[0]) && token.index < place && place <= token.index + token[0].length,
  );
}

function colouredLine(text) {
  const line = element("div", "");
  let end = 0;
  for (const token of text.matchAll(TOKEN)) {
    const kind = Object.keys(token.groups).find((name) => token.groups[name]);
    line.append(text.slice(end, token.index), element("span", token[0], kind));
    end = token.index + token[0].length;
  }
  line.append(text.slice(end));
  return line;
}

// Makes `copy` show the text in colours, one child for each line. Lines that are unchanged are kept.
export function colour(copy, text) {
  const [old, lines] = [[...copy.children], text.split("\n")];
  const most = Math.min(old.length, lines.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head].textContent === lines[head]) head++;
  while (head + tail < most && old.at(-1 - tail).textContent === lines.at(-1 - tail)) tail++;
  old.slice(head, old.length - tail).forEach((line) => line.remove());
  const changed = document.createDocumentFragment();
  lines.slice(head, lines.length - tail).forEach((line) => changed.append(colouredLine(line)));
  copy.insertBefore(changed, old[old.length - tail] ?? null);
}
