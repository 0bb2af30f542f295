<?xml version="1.0"?>
<testsuites name="toofast compare" tests="4" failures="2" errors="1" skipped="0">
  <testsuite name="toofast compare" tests="4" failures="2" errors="1" skipped="0">
    <testcase name="copy" classname="toofast compare" />
    <testcase name="saxpy" classname="toofast compare" file="saxpy.cl">
      <failure message="executed bytes +66.7%">error[regression]: more bytes
  --&gt; saxpy.cl:9:3: a second pass
</failure>
    </testcase>
    <testcase name="blur" classname="toofast compare">
      <error message="blur.cl: no such file">  blur.cl: no such file
</error>
    </testcase>
    <testcase name="scan" classname="toofast compare" file="scan.cl">
      <failure message="gone">gone</failure>
    </testcase>
  </testsuite>
</testsuites>
