// Apart from the rest of S3, so that start-up can ask whether any of it is needed.

/** Its ids are the ARNs of SQS queues for which messages wait. */
export const NOTIFICATION_QUEUE = "s3-notification";
/** The kind of journal entry that is an event of a bucket. */
export const EVENT_KIND = "s3-event";
