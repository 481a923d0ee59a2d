<?php
// Many small loops, each of which the tracing JIT compiles while the others run.
$total = 0;
for ($k = 0; $k < 300; $k++) {
    $source = "<?php function f$k(\$n) { \$t = $k; \$a = [];
        for (\$i = 0; \$i < \$n; \$i++) {
            \$t = \$i % 3 ? (\$t * 31 + \$i) % 1000003 : \$t ^ $k;
            \$a[\$t & 63] = \$i;
        }
        return \$t + count(\$a); }";
    if (!file_exists("f$k.php")) {
        file_put_contents("f$k.php", $source);
    }
    require "f$k.php";
}
for ($round = 0; $round < 40; $round++) {
    for ($k = 0; $k < 300; $k++) {
        $total += "f$k"(2000);
    }
}
echo $total, "\n";
