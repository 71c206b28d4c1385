/** The developer's own settings and AWS configuration stay out of tests. */
export function cleanEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(SLIPWAY|AWS|DOCKER)_/.test(name));
  return {
    ...Object.fromEntries(inherited),
    AWS_EC2_METADATA_DISABLED: "true",
    DOCKER_HOST: "unix:///nonexistent/docker.sock",
    // An update would otherwise take 40 s.
    SLIPWAY_DEPLOYMENT_WAIT_SECONDS: "1",
    // Reading certificates doubles the time that Node takes to start.
    NODE_EXTRA_CA_CERTS: undefined,
    ...extra,
  };
}
