// What a request says that its body's digests are.
import { AwsError, queryOf, type RequestHead } from "@slipway/aws-protocol";
import { invalidRequest } from "../errors.ts";
import { ALGORITHMS, type Algorithm, type ChecksumMembers, Digests, headerOf } from "./checksums.ts";

export interface Claims {
  ContentMD5?: string;
  /** A digest in hexadecimal, or a word for a body that has none. */
  ContentSHA256?: string;
  checksum?: { algorithm: Algorithm; value: string | undefined };
}

const signedDigestOf = ({ ContentSHA256 = "" }: Claims) =>
  /^[0-9a-f]{64}$/i.test(ContentSHA256) ? ContentSHA256.toLowerCase() : undefined;

export const badChecksum = (algorithm: Algorithm) =>
  new AwsError("BadDigest", `The ${algorithm} you specified did not match the calculated checksum.`);

/** One that comes in a trailer has no value yet. */
export function claimedChecksum(input: ChecksumMembers & { Trailer?: string }): Claims["checksum"] {
  const trailer = input.Trailer?.trim().toLowerCase();
  const [algorithm, another] = ALGORITHMS.filter((each) => `Checksum${each}` in input || headerOf(each) === trailer);
  if (another)
    throw invalidRequest("Expecting a single x-amz-checksum- header. Multiple checksum Types are not allowed.");
  if (trailer && !algorithm) throw invalidRequest("The value specified in the x-amz-trailer header is not supported");
  return algorithm && { algorithm, value: input[`Checksum${algorithm}`] };
}

/** Those that checking the claims needs. */
export function algorithmsOf(claims: Claims): (Algorithm | undefined)[] {
  if (claims.ContentMD5 !== undefined && !/^[A-Za-z0-9+/]{22}==$/.test(claims.ContentMD5)) {
    throw new AwsError("InvalidDigest", "The Content-MD5 you specified was invalid.");
  }
  return ["MD5", signedDigestOf(claims) ? "SHA256" : undefined, claims.checksum?.algorithm];
}

export function checkClaims(claims: Claims, digests: Digests): void {
  const { ContentMD5, checksum } = claims;
  const signed = signedDigestOf(claims);
  if (signed && signed !== digests.of("SHA256").toString("hex")) {
    const message = "The provided 'x-amz-content-sha256' header does not match what was computed.";
    throw new AwsError("XAmzContentSHA256Mismatch", message);
  }
  if (ContentMD5 && ContentMD5 !== digests.of("MD5").toString("base64")) {
    throw new AwsError("BadDigest", "The Content-MD5 you specified did not match what we received.");
  }
  if (checksum && checksum.value !== digests.checksum(checksum.algorithm)?.value) throw badChecksum(checksum.algorithm);
}

/** For a body that is XML or a policy. The checksum that completes an upload is the object's, and not the list's. */
export async function checkDocument(request: RequestHead, body: Buffer): Promise<void> {
  const { headers } = request;
  const algorithm = queryOf(request).has("uploadId") ? undefined : ALGORITHMS.find((each) => headers[headerOf(each)]);
  const claims = {
    ContentMD5: headers["content-md5"],
    ContentSHA256: headers["x-amz-content-sha256"],
    checksum: algorithm && { algorithm, value: headers[headerOf(algorithm)] },
  };
  checkClaims(claims, (await Digests.by(algorithmsOf(claims))).update(body));
}
