# A Batch queue and an ECS service. `--tags remove` takes them away. See docs/workflow-engines.md.
- name: Batch and ECS
  hosts: localhost
  gather_facts: false
  vars:
    max_vcpus: 4
    replicas: 1
    greeting: hello

  # These modules want all their arguments even to remove something.
  module_defaults:
    community.aws.batch_compute_environment:
      compute_environment_name: ansible
      type: MANAGED
      service_role: arn:aws:iam::000000000000:role/batch
      compute_resource_type: EC2
      minv_cpus: 0
      maxv_cpus: "{{ max_vcpus }}"
      instance_types: [optimal]
      instance_role: ecsInstanceRole
      subnets: [subnet-0123456789abcdef0]
      security_group_ids: [sg-0123456789abcdef0]
    community.aws.batch_job_queue:
      job_queue_name: ansible
      priority: 1
      compute_environment_order:
        - order: 1
          # Batch gives back an ARN, so a name here would count as a change on every run.
          compute_environment: "{{ environment_made.response.compute_environment_arn | default('') }}"
    community.aws.batch_job_definition:
      job_definition_name: greet
      type: container
      image: busybox
      vcpus: 1
      memory: 64
      command: [echo, "Ref::greeting"]
      parameters: { greeting: "{{ greeting }}" }
      attempts: 1
    community.aws.ecs_taskdefinition:
      family: web
      containers:
        - name: main
          image: busybox
          memory: 64
          command: [sleep, "86400"]
          stopTimeout: 2
          dockerLabels: { greeting: "{{ greeting }}" }

  tasks:
    # A boto3 older than 1.28 ignores AWS_ENDPOINT_URL. Ansible passes AWS_URL on to any version.
    - name: Refuse to call AWS
      tags: [always]
      ansible.builtin.assert:
        that: lookup('env', 'AWS_URL') != ''
        fail_msg: Set AWS_URL to Slipway's address.

    - name: Compute environment
      tags: [always]
      community.aws.batch_compute_environment:
      register: environment_made
    - name: Job queue
      community.aws.batch_job_queue:
    - name: Job definition
      tags: [always]
      community.aws.batch_job_definition:
      register: job_definition

    - name: Cluster
      community.aws.ecs_cluster: { name: ansible, state: present, purge_capacity_providers: true }
    - name: Cluster's tags
      community.aws.ecs_tag: { cluster_name: ansible, tags: { greeting: "{{ greeting }}" } }
    - name: Task definition
      community.aws.ecs_taskdefinition: { state: present }
    - name: Task definition's revision
      tags: [always]
      community.aws.ecs_taskdefinition_info: { task_definition: web }
      register: web
    - name: Service
      community.aws.ecs_service:
        name: web
        cluster: ansible
        state: present
        task_definition: "web:{{ web.revision }}"
        desired_count: "{{ replicas }}"
    - name: Service is steady
      community.aws.ecs_service_info: { cluster: ansible, details: true }
      register: found
      until: found.services[0].deployments | map(attribute='rolloutState') | list == ['COMPLETED']
      delay: 1
      retries: 120

    - name: Run a task and stop it
      tags: [never, task]
      block:
        - name: Run
          community.aws.ecs_task:
            operation: run
            cluster: ansible
            task_definition: "web:{{ web.revision }}"
            count: 1
            started_by: ansible
            tags: { purpose: trial }
            wait: true
          register: started
        - name: Stop
          community.aws.ecs_task:
            operation: stop
            cluster: ansible
            task_definition: "web:{{ web.revision }}"
            task: "{{ started.task[0].taskArn }}"
            wait: true

    - name: Remove everything
      tags: [never, remove]
      block:
        - name: No service
          community.aws.ecs_service:
            { name: web, cluster: ansible, state: absent, force_deletion: true, wait: true, delay: 1, repeat: 120 }
        - name: No task definition
          community.aws.ecs_taskdefinition: { state: absent, revision: "{{ item }}" }
          loop: "{{ range(1, web.revision + 1) | list }}"
        - name: No tags
          community.aws.ecs_tag: { cluster_name: ansible, state: absent, tags: { greeting: null } }
        - name: No cluster
          community.aws.ecs_cluster: { name: ansible, state: absent }
        - name: No job definition
          community.aws.batch_job_definition: { state: absent, job_definition_arn: "greet:{{ item }}" }
          loop: "{{ range(1, job_definition.response.revision + 1) | list }}"
        - name: Job queue is disabled
          community.aws.batch_job_queue: { job_queue_state: DISABLED }
        - name: No job queue
          community.aws.batch_job_queue: { state: absent }
        - name: Compute environment is disabled
          community.aws.batch_compute_environment: { compute_environment_state: DISABLED }
        - name: No compute environment
          community.aws.batch_compute_environment: { state: absent }
