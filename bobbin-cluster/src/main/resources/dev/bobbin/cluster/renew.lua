-- ARGV: worker, lease in ms, attempts allowed, the outcome of a task that has used them up.
-- Renews a lease, reclaims the tasks of workers whose lease has run out, and returns the entries
-- that this worker holds.
local LONGEST_STEP_MILLIS, RECLAIMED_AT_ONCE = 500, 10
local worker, lease, max_attempts, used_up = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]

-- Leases run on a clock that stands still while no worker gets through, as in an outage.
local function advance_lease_clock()
  local clock, time = prefix .. 'clock', now()
  local last = call('HMGET', clock, 'at', 'elapsed')
  local step = math.max(0, math.min(time - (last[1] or time), LONGEST_STEP_MILLIS))
  local elapsed = (last[2] or 0) + step
  call('HSET', clock, 'at', time, 'elapsed', elapsed)
  return elapsed
end

local function reclaim(dead)
  local held = call('XPENDING', stream, GROUP, '-', '+', ALL, dead)
  for _, pending in ipairs(held) do
    local id, attempt = withdraw(pending[1])
    -- Only a task that ran alone can be blamed.
    if id and attempt >= max_attempts and #held == 1 then
      set_aside(id, used_up)
    elseif id then
      enqueue(id, attempt + 1)
      ring()
    end
  end
  forget_worker(dead)
end

-- A full server lets a script write if its first write frees memory.
call('ZREM', leases, worker)
local elapsed = advance_lease_clock()
call('ZADD', leases, elapsed + lease, worker)

local held = redis.pcall('XPENDING', stream, GROUP, '-', '+', ALL, worker)
if held.err then
  call('XGROUP', 'CREATE', stream, GROUP, '0', 'MKSTREAM')
  held = {}
end

local expired = call('ZRANGE', leases, '-inf', elapsed, 'BYSCORE', 'LIMIT', 0, RECLAIMED_AT_ONCE)
for _, dead in ipairs(expired) do
  reclaim(dead)
end
send_notices()

for i, pending in ipairs(held) do
  held[i] = pending[1]
end
return held
