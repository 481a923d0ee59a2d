<Catch2TestRun name="x">
<TestCase name="">
<BenchmarkResults name="a"><mean value="2000" lowerBound="1990.0" upperBound="2009.9999999999998"/></BenchmarkResults>
<BenchmarkResults name="b"><failed message="boom"/></BenchmarkResults>
</TestCase>
</Catch2TestRun>
