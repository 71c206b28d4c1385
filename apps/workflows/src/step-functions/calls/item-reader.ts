import { AwsError, parseJson } from "@slipway/aws-protocol";
import { s3Service } from "@slipway/aws-protocol/s3";
import { isObject, type Json, own } from "../language/json.ts";
import { textOf } from "../s3-text.ts";
import { type Connection, isOutage, TaskFailure } from "./connection.ts";

const DELIMITERS: Record<string, string> = { COMMA: ",", PIPE: "|", SEMICOLON: ";", SPACE: " ", TAB: "\t" };
const MOST_ITEMS = 1_000_000;

interface ReaderConfig {
  InputType?: string;
  CSVHeaderLocation?: string;
  CSVHeaders?: string[];
  CSVDelimiter?: string;
  ItemsPointer?: string;
  Transformation?: string;
  MaxItems?: number;
}

const failed = (cause: string) => new TaskFailure("States.ItemReaderFailed", cause);

/** A distributed Map's items, from an object or a listing. */
export async function readItems(connection: Connection, resource: string, parameters: Json, config: ReaderConfig) {
  const { Bucket, Key, Prefix } = isObject(parameters) ? parameters : { Bucket: "", Key: "", Prefix: "" };
  const { MaxItems = 0, Transformation } = config;
  if (MaxItems < 0) throw failed("field MaxItems must be positive");
  if (typeof Bucket !== "string" || !Bucket) throw failed("The field 'Bucket' is required but was missing");
  const s3 = connection.to(s3Service);
  const read = async (key: string) => itemsIn(textOf((await s3("GetObject", { Bucket, Key: key })).Body), config);

  async function list(): Promise<Json[]> {
    let items: Json[] = [];
    let ContinuationToken: string | undefined;
    do {
      const page = await s3("ListObjectsV2", {
        Bucket: String(Bucket),
        Prefix: String(Prefix ?? ""),
        ContinuationToken,
      });
      for (const {
        Key = "",
        ETag: Etag = "",
        LastModified = 0,
        Size = 0,
        StorageClass = "STANDARD",
      } of page.Contents ?? []) {
        if (Transformation === "LOAD_AND_FLATTEN") items = items.concat(await read(Key));
        else items.push({ Etag, Key, LastModified, Size, StorageClass });
      }
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken && items.length <= (MaxItems || MOST_ITEMS));
    return items;
  }

  try {
    const isListing = resource.endsWith("listObjectsV2");
    if (!isListing && (typeof Key !== "string" || !Key)) throw failed("The field 'Key' is required but was missing");
    const items = (isListing ? await list() : await read(String(Key))).slice(0, MaxItems || undefined);
    if (items.length > MOST_ITEMS) throw failed(`Slipway reads at most ${MOST_ITEMS} items.`);
    return items;
  } catch (error) {
    if (!(error instanceof AwsError) || isOutage(error)) throw error;
    throw failed(`${error.message} (Service: S3, Status Code: ${error.status}, Request ID: ${connection.requestId})`);
  }
}

async function itemsIn(text: string, config: ReaderConfig): Promise<Json[]> {
  const { InputType, ItemsPointer = "" } = config;
  const parse = (json: string) => {
    const value = parseJson(json);
    if (value === undefined) throw failed("The file is not valid JSON.");
    return value as Json;
  };
  if (InputType === "CSV") return rowsIn(text, config);
  if (InputType === "JSONL") return text.split("\n").flatMap((line) => (line.trim() ? [parse(line)] : []));
  if (InputType !== "JSON") throw failed(`Slipway reads JSON, JSONL and CSV, but not the InputType ${InputType}.`);
  const steps = ItemsPointer.split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const items = steps.reduce<Json | undefined>((parent, step) => own<Json>(Object(parent), step), parse(text));
  if (!Array.isArray(items)) throw failed("Attempting to map over non-iterable node.");
  return items;
}

async function rowsIn(text: string, { CSVHeaderLocation, CSVHeaders = [], CSVDelimiter = "COMMA" }: ReaderConfig) {
  const { parse, CsvError } = await import("csv-parse/sync");
  let rows: string[][];
  try {
    const delimiter = DELIMITERS[CSVDelimiter];
    rows = parse(text, { delimiter, bom: true, relax_column_count: true, relax_quotes: true, skip_empty_lines: true });
  } catch (error) {
    throw error instanceof CsvError ? failed(error.message) : error;
  }
  const headers = CSVHeaderLocation === "GIVEN" ? CSVHeaders : (rows.shift() ?? []);
  const names = headers.filter((header) => header !== "");
  if (new Set(names).size < names.length) throw failed("CSV headers cannot contain duplicates.");
  return rows.map((row): Json => Object.fromEntries(headers.map((header, i) => [header, row[i] ?? ""])));
}
