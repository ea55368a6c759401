-- Tables, closures, strings, coroutines and garbage. The argument multiplies the work.
local rounds = 4 * tonumber(arg[1])

local seed = 7
local function random(n)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return (seed >> 8) % n + 1
end

local function tree(depth)
  if depth == 0 then return {} end
  return { l = tree(depth - 1), r = tree(depth - 1) }
end

local function size(t) return t.l and 1 + size(t.l) + size(t.r) or 1 end

local function counter(step)
  local total = 0
  return function(x) total = total + x * step; return total end
end

local Vector = {}
Vector.__index = Vector
function Vector.new(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector:add(other) return Vector.new(self.x + other.x, self.y + other.y) end

local kept, sum = tree(15), 0
for _ = 1, rounds do
  local numbers = {}
  for i = 1, 50000 do numbers[i] = random(1000000) end
  table.sort(numbers, function(x, y) return x < y end)
  sum = sum + numbers[100]

  for _ = 1, 4 do sum = sum + size(tree(13)) end

  for i = 1, 30000 do
    local count = counter(i)
    for j = 1, 10 do sum = sum + count(j) % 7 end
  end

  local words, seen = {}, {}
  for i = 1, 40000 do words[i] = string.format("w%d", random(5000)) end
  local text = table.concat(words, " ")
  for word in text:gmatch("%w+") do seen[word] = (seen[word] or 0) + 1 end
  for word, times in pairs(seen) do sum = sum + #word * times end
  sum = sum + #(text:gsub("1", "one"))

  local position, step = Vector.new(0, 0), Vector.new(1, 2)
  for _ = 1, 150000 do position = position:add(step) end
  sum = sum + position.y

  local resume = coroutine.wrap(function() for i = 1, 50000 do coroutine.yield(i) end end)
  for _ = 1, 50000 do sum = sum + resume() end
end
print(sum + size(kept))
