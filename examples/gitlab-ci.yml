# Add to .gitlab-ci.yml, and set the variable TOOFAST_ARCHIVE to the address of the .tar.xz that
# scripts/package wrote.
kernels:
  image: buildpack-deps:bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # so that the base is there
  before_script:
    - curl --fail --silent --show-error --location "$TOOFAST_ARCHIVE" | tar -xJ --strip-components=1 -C /usr/local
  script:
    - toofast-gate "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" kernels toofast-reports
  artifacts:
    when: always
    paths: [toofast-reports/]
    reports:
      junit: toofast-reports/junit.xml
