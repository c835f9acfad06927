name: A report from check
description: Tell us how vkhip did on your machine. A pass on an AMD card is as welcome as a failure.
body:
  - type: textarea
    id: report
    attributes:
      label: The report
      description: >-
        Run `vkhip check --report report.md`, and paste that file here or attach it.
        It names your GPU, its drivers and your system. Your user name and home folder are taken out.
    validations:
      required: true
  - type: textarea
    id: picture
    attributes:
      label: The test card
      description: If you can, run `vkhip --scene testcard` too, and add a screenshot or a photo of the window.
  - type: textarea
    id: more
    attributes:
      label: Anything else
      description: If something went wrong outside `check`, give the command and all that it printed.
