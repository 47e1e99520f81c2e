-- ARGV: worker, how many tasks it wants, then for each report: kind, entry, id, outcome, keep ms.
-- Returns whether more may wait, the ms until a delayed task is due or -1, then for each task
-- taken: entry, id, attempt, task.
local PROMOTED_AT_ONCE, READ_AT_ONCE = 500, 16
local worker, wanted = ARGV[1], tonumber(ARGV[2])

local function record_reports()
  for i = 3, #ARGV, 5 do
    local kind, entry, id, outcome, keep_millis = unpack(ARGV, i, i + 4)
    if kind == 'GIVEN_BACK' then
      give_back(entry)
    elseif dequeue(entry) then
      if kind == 'ENDED' then
        finish(id, outcome, keep_millis)
      else
        set_aside(id, outcome)
      end
    end
  end
  send_notices()
end

local function promote_due_tasks()
  for _ = 1, PROMOTED_AT_ONCE do
    local first = call('ZRANGE', delayed, 0, 0, 'WITHSCORES')
    if #first == 0 then
      return -1
    end
    local wait = first[2] - now()
    if wait > 0 then
      return wait
    end
    call('ZREM', delayed, first[1])
    enqueue(first[1], 1)
  end
  return 0
end

-- Returns whether more may wait.
local function take_into(reply)
  local bytes, last = 0, nil
  while wanted > 0 and bytes < REPLY_BYTES do
    local count = math.min(wanted, READ_AT_ONCE)
    local read = call('XREADGROUP', 'GROUP', GROUP, worker, 'COUNT', count, 'STREAMS', stream, '>')
    if not read then
      return false
    end
    for _, entry in ipairs(read[1][2]) do
      last = entry[1]
      local id, attempt = id_and_attempt(entry[2])
      local task = call('HGET', tasks, id)
      if task then
        for _, value in ipairs({last, id, tostring(attempt), task}) do
          reply[#reply + 1] = value
        end
        bytes = bytes + #task
      else
        dequeue(last)
      end
    end
    wanted = wanted - count
  end
  return not last or #call('XRANGE', stream, '(' .. last, '+', 'COUNT', 1) > 0
end

record_reports()
local reply = {'false', tostring(promote_due_tasks())}
-- Nobody would reclaim the tasks of a worker that has no lease.
if call('ZSCORE', leases, worker) and take_into(reply) then
  reply[1] = 'true'
  ring()
end
return reply
