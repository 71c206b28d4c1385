/**
 * Text that stopped tasks, and the finished jobs that they ran, are likely to hold. Both are compressed against all of
 * it, so a change to any byte would make stored records unreadable.
 */
export const FINISHED_WORK_DICTIONARY = Buffer.from(
  [
    '"AWS_BATCH_JOB_ARRAY_INDEX""FAILED""FARGATE""reason":"privateIpv4Address":"172.17.0.","imageDigest":"sha256:',
    '{"id":"","clusterArn":"arn:aws:ecs:us-east-1:000000000000:cluster/AWSBatch-","taskDefinitionArn":',
    '"arn:aws:ecs:us-east-1:000000000000:task-definition/","order":"","generation":0,"requestHash":"","launchType":',
    '"EC2","group":"family:","startedBy":"aws-batch/","overrides":{"containerOverrides":[{"name":"default","command":',
    '["sh","-c"],"environment":[{"name":"AWS_BATCH_JOB_ID","value":""},{"name":"AWS_BATCH_JOB_ATTEMPT","value":"1"},',
    '{"name":"AWS_BATCH_JQ_NAME","value":""},{"name":"AWS_BATCH_CE_NAME","value":""}]}]},"tags":[],"version":',
    '"lastStatus":"STOPPED","desiredStatus":"STOPPED","containers":[{"name":"default","uuid":"","image":"",',
    '"essential":true,"cpu":1024,"memory":"runtimeId":"","logStream":{"region":"us-east-1","groupName":',
    '"/aws/batch/job","streamName":"/default/"},"runningSinceMs":"finishedAtMs":"stopCode":"EssentialContainerExited",',
    '"stoppedReason":"stoppingAtMs":"queueArn":"arn:aws:batch:us-east-1:000000000000:job-queue/","definitionArn":',
    '"arn:aws:batch:us-east-1:000000000000:job-definition/","demand":{"platform":"EC2","milliVcpus":1000,"memoryMiB":',
    ',"gpus":0},"status":"SUCCEEDED","createdAtMs":"scheduledAtMs":"waitingFor":[],"attempts":[{"taskArn":',
    '"arn:aws:ecs:us-east-1:000000000000:task/AWSBatch-","statusReason":"Essential container in task exited",',
    '"startedAtMs":"stoppedAtMs":"containers":[{"name":"default","exitCode":0}]}],"settledAtMs":',
  ].join(""),
);
