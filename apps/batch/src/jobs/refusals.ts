export const NO_SAGEMAKER = "Slipway cannot run service jobs: it has no SageMaker.";
export const NO_EKS = "Slipway cannot run EKS jobs: it has no Kubernetes cluster.";
