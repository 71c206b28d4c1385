/** The variables that send a client to this Slipway, and keep the developer's own AWS files from it. */
export const pointedAt = ({ url, folder }) => ({
  AWS_ENDPOINT_URL: url,
  AWS_DEFAULT_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "test",
  AWS_SECRET_ACCESS_KEY: "test",
  HOME: folder,
});
