// Usage: node hot.js MILLISECONDS_OF_CPU [kill]
function hotLoop(steps) {
    let state = 1;
    for (let step = 0; step < steps; step++) state = (state * 31 + step) % 1000003;
    return state < 0 ? hotLoop(state) : state;
}

const start = process.cpuUsage();
while (process.cpuUsage(start).user < 1000 * process.argv[2]) hotLoop(3000000);
if (process.argv[3] === "kill") process.kill(process.pid, "SIGKILL");
