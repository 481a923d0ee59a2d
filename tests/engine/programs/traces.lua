-- Hot loops with side exits, coroutines and errors, so that LuaJIT compiles and patches traces.
local counts, sum = {}, 0
for i = 1, 400000 do
    local key = "k" .. i % 97
    counts[key] = (counts[key] or 0) + 1
    sum = i % 3 == 0 and sum + math.floor(math.sqrt(i)) or sum - i % 5
end
local squares = coroutine.wrap(function()
    for i = 1, 5000 do coroutine.yield(i * i) end
end)
for _ = 1, 5000 do sum = sum + squares() end
print(sum, counts.k5, pcall(error, "caught"))
