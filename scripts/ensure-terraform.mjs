// Installs Terraform's AWS provider where conda-forge can be reached. Without it, its test says so. Run it under tsx.
import { findProgram } from "../e2e/engine/programs.ts";
import { findProvider, installProvider } from "../e2e/terraform/provider.ts";

if (findProgram("terraform") && findProgram("micromamba") && !findProvider()) {
  console.error("Installing with micromamba: terraform-provider-aws");
  await installProvider().catch((error) => console.error(error.message));
}
