/** One of the SDK's clients, which each test file imports for itself since they are slow to load. */
export function connect(Client, { url }, { region = "us-east-1", account = "test", credentials } = {}) {
  credentials ??= { accessKeyId: account, secretAccessKey: "test" };
  return new Client({ endpoint: url, region, maxAttempts: 1, credentials });
}
