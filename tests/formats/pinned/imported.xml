<?xml version="1.0"?>
<testsuites name="toofast" tests="4" failures="1" errors="0" skipped="2">
  <testsuite name="toofast" tests="4" failures="1" errors="0" skipped="2">
    <testcase name="Copy" classname="toofast" />
    <testcase name="Add" classname="toofast">
      <failure message="impossible: impossible-bandwidth">error[impossible-bandwidth]: fast
</failure>
    </testcase>
    <testcase name="map" classname="toofast" file="out.txt">
      <skipped message="not judged: it copies nothing">not judged: it copies nothing</skipped>
    </testcase>
    <testcase name="unmap" classname="toofast">
      <skipped message="not judged: it copies nothing">not judged: it copies nothing</skipped>
    </testcase>
  </testsuite>
</testsuites>
