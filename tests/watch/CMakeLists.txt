foreach(case ReplaysACaptureToTheSameCounts AccusesOnlyWhatRestsOnNoGuess
             TellsAFailedLaunchFromATunersProbe HoldsAClaimAgainstItsKernel SaysWhatItCouldNotSee
             TracesANullPointer TracesSubBuffersThatOverlap TakesTheProgramsWordForASpan)
  add_test(NAME Watch.${case}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/watch_test.sh $<TARGET_FILE:toofast> ${case})
  set_tests_properties(Watch.${case} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
