export const NO_SAGEMAKER = "Slipway cannot run service jobs: it has no SageMaker.";
export const NO_EKS =
  "Slipway has no Kubernetes cluster for EKS jobs. Start it with --kube-context or --runtime kubernetes.";
