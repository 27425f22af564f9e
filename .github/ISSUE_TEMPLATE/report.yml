name: A fault, a slow job, or a report on a device
description: Also if all went well on a device that we have not run
body:
  - type: textarea
    id: what
    attributes:
      label: What you ran, and what happened
      description: The whole command with its launcher, the program's version and origin, and each line that begins with `clstream`.
    validations:
      required: true
  - type: textarea
    id: device
    attributes:
      label: The device's report
      description: Attach the file of `clstream check --report device.json`. It names no user, machine or path.
    validations:
      required: true
  - type: textarea
    id: job
    attributes:
      label: The job's report
      description: If this is about a job, attach the file of `clstream run --verify --report job.json ...`, and the input if you may share it.
