<?xml version="1.0"?>
<testsuites name="toofast" tests="4" failures="1" errors="1" skipped="1">
  <testsuite name="toofast" tests="4" failures="1" errors="1" skipped="1">
    <testcase name="copy[n=4]" classname="toofast" />
    <testcase name="sum" classname="toofast" file="my kernels/süm.cl">
      <failure message="impossible: uniform-load">error[uniform-load]: all work-items load the same 512 bytes
  --&gt; sum.cl:2:12: counted as 33.6 MB
  ::: ./helper.h:7: and {here}
   = note: this explains the gap
   = help: index by get_global_id(0)

allowed error[cache-resident]: the working set fits
   = allowed: it is small in production
</failure>
    </testcase>
    <testcase name="blur" classname="toofast">
      <skipped message="unknown: it uses images">cannot tell: trace: it uses images
</skipped>
    </testcase>
    <testcase name="&lt;a|b>" classname="toofast">
      <error message="b.cl:1:1: error: expected ';'&#10;  x&#10;  ^">  b.cl:1:1: error: expected ';'
    x
    ^
</error>
    </testcase>
  </testsuite>
</testsuites>
