// Apart from the rest of SQS, so that start-up can ask whether any of it is needed.
export const MOVE_QUEUE = "sqs-move";
