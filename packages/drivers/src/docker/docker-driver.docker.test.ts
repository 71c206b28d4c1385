import { describeDriverContract } from "../test-support/driver-contract.ts";
import { DockerDriver } from "./docker-driver.ts";

describeDriverContract(async (options) => new DockerDriver(options));
