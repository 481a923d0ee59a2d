<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="b3" rng-seed="1256208680" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="sums" filename="b.cpp" line="12">
    <Section name="small" filename="b.cpp" line="12">
      <BenchmarkResults name="a &lt; b" samples="10" resamples="100" iterations="3590" clockResolution="63.6877" estimatedDuration="610300">
        <!-- All values in nano seconds -->
        <mean value="17.3379" lowerBound="17.226" upperBound="17.5056" ci="0.95"/>
        <standardDeviation value="0.192848" lowerBound="0.14044" upperBound="0.249479" ci="0.95"/>
        <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <BenchmarkResults name="large" samples="10" resamples="100" iterations="8" clockResolution="63.6877" estimatedDuration="696880">
      <!-- All values in nano seconds -->
      <mean value="59198.3" lowerBound="8657.58" upperBound="260383" ci="0.95"/>
      <standardDeviation value="151252" lowerBound="1122.37" upperBound="231265" ci="0.95"/>
      <outliers variance="0.899806" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="throws" filename="b.cpp" line="13">
    <BenchmarkResults name="first" samples="10" resamples="100" iterations="3625" clockResolution="63.6877" estimatedDuration="616250">
      <!-- All values in nano seconds -->
      <mean value="17.6161" lowerBound="17.5291" upperBound="17.7101" ci="0.95"/>
      <standardDeviation value="0.134843" lowerBound="0.0868358" upperBound="0.1946" ci="0.95"/>
      <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="second">
      <failed message="boom"/>
    </BenchmarkResults>
    <Exception filename="b.cpp" line="13">
      boom
    </Exception>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="asserts" filename="b.cpp" line="14">
    <BenchmarkResults name="doubtful" samples="10" resamples="100" iterations="3631" clockResolution="63.6877" estimatedDuration="617270">
      <!-- All values in nano seconds -->
      <mean value="17.1711" lowerBound="17.0487" upperBound="17.3037" ci="0.95"/>
      <standardDeviation value="0.240496" lowerBound="0.165207" upperBound="0.289605" ci="0.95"/>
      <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <Expression success="false" type="CHECK" filename="b.cpp" line="14">
      <Original>
        sum(2)==5
      </Original>
      <Expanded>
        1 == 5
      </Expanded>
    </Expression>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="crashes" filename="b.cpp" line="15">
    <BenchmarkResults name="first" samples="10" resamples="100" iterations="620" clockResolution="63.6877" estimatedDuration="632400">
      <!-- All values in nano seconds -->
      <mean value="17.7897" lowerBound="17.6687" upperBound="18.0555" ci="0.95"/>
      <standardDeviation value="0.315284" lowerBound="0.0994109" upperBound="0.494264" ci="0.95"/>
      <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <BenchmarkResults name="second">
      <FatalErrorCondition filename="b.cpp" line="15">
        SIGABRT - Abort (abnormal termination) signal
      </FatalErrorCondition>
      <OverallResult success="false" skips="0"/>
    </BenchmarkResults>
    <OverallResults successes="0" failures="3" expectedFailures="0" skips="0"/>
    <OverallResultsCases successes="1" failures="3" expectedFailures="0" skips="0"/>
  </TestCase>