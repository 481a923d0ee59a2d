<?xml version="1.0" encoding="UTF-8"?>
<Catch name="b2">
  <Group name="b2">
    <TestCase name="sums" filename="b.cpp" line="12">
      <Section name="small" filename="b.cpp" line="12">
        <BenchmarkResults name="a &lt; b" samples="10" resamples="100" iterations="7607" clockResolution="104.123" estimatedDuration="988910">
          <!--All values in nano seconds-->
          <mean value="13.6787" lowerBound="13.6669" upperBound="13.6924" ci="0.95"/>
          <standardDeviation value="0.0242679" lowerBound="0.0201027" upperBound="0.0315728" ci="0.95"/>
          <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <BenchmarkResults name="large" samples="10" resamples="100" iterations="5" clockResolution="104.123" estimatedDuration="1.1242e+06">
        <!--All values in nano seconds-->
        <mean value="6475.08" lowerBound="6461.24" upperBound="6493.04" ci="0.95"/>
        <standardDeviation value="22.1437" lowerBound="12.9451" upperBound="28.3275" ci="0.95"/>
        <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="throws" filename="b.cpp" line="13">
      <BenchmarkResults name="first" samples="10" resamples="100" iterations="7304" clockResolution="104.123" estimatedDuration="1.02256e+06">
        <!--All values in nano seconds-->
        <mean value="13.7669" lowerBound="13.7347" upperBound="13.8311" ci="0.95"/>
        <standardDeviation value="0.0632182" lowerBound="0.0317337" upperBound="0.103327" ci="0.95"/>
        <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="1" highSevere="0"/>
      </BenchmarkResults>
      <BenchmarkResults name="second">
        <failed message="boom"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="asserts" filename="b.cpp" line="14">
      <BenchmarkResults name="doubtful" samples="10" resamples="100" iterations="7233" clockResolution="104.123" estimatedDuration="1.01262e+06">
        <!--All values in nano seconds-->
        <mean value="13.8157" lowerBound="13.7946" upperBound="13.864" ci="0.95"/>
        <standardDeviation value="0.039783" lowerBound="0.0309355" upperBound="0.0521283" ci="0.95"/>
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
      <OverallResult success="false"/>
    </TestCase>
    <TestCase name="crashes" filename="b.cpp" line="15">
      <BenchmarkResults name="first" samples="10" resamples="100" iterations="7405" clockResolution="104.123" estimatedDuration="1.0367e+06">
        <!--All values in nano seconds-->
        <mean value="68.8483" lowerBound="13.7889" upperBound="178.981" ci="0.95"/>
        <standardDeviation value="165.145" lowerBound="0.0558996" upperBound="269.691" ci="0.95"/>
        <outliers variance="0.89978" lowMild="1" lowSevere="0" highMild="1" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="second">
        <FatalErrorCondition filename="b.cpp" line="15">
          SIGABRT - Abort (abnormal termination) signal
        </FatalErrorCondition>
        <OverallResult success="false"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="2" expectedFailures="0"/>
      <OverallResultsCases successes="2" failures="2" expectedFailures="0"/>
    </TestCase>
    <OverallResults successes="0" failures="2" expectedFailures="0"/>
    <OverallResultsCases successes="2" failures="2" expectedFailures="0"/>
  </Group>