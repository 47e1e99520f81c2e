-- ARGV: client, capacity, delay in ms, then an id and a task for each.
-- Stores all that are new, or none. Returns nothing, or the queue's size if they do not fit.
local client, capacity, delay = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local fresh, known = {}, {}
for i = 4, #ARGV, 2 do
  local id = ARGV[i]
  if call('HEXISTS', tasks, id) == 1 or call('EXISTS', result_key(id)) == 1 then
    known[#known + 1] = id
  else
    fresh[#fresh + 1] = i
  end
end

local size = call('HLEN', tasks)
if #fresh > 0 and size + #fresh > capacity then
  return {tostring(size)}
end

-- One more, as the clock is rounded down and a task must not be early.
local due = delay > 0 and now() + delay + 1
for _, i in ipairs(fresh) do
  local id = ARGV[i]
  call('HSET', tasks, id, ARGV[i + 1])
  call('HSET', watchers, id, client)
  if due then
    call('ZADD', delayed, due, id)
  else
    enqueue(id, 1)
  end
end
-- The client looks these up, which makes it a watcher of those that have not ended.
for _, id in ipairs(known) do
  notify(client, id, '')
end
send_notices()
ring()
return {}
