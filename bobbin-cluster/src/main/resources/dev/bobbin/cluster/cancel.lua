-- ARGV: id, the outcome of a cancelled task, keep ms. Returns the task's outcome, or 'unknown'.
local id = ARGV[1]
if call('HEXISTS', tasks, id) == 1 then
  local entry = call('HGET', entries, id)
  if entry then
    dequeue(entry)
  end
  call('ZREM', delayed, id)
  clear_aside(id)
  finish(id, ARGV[2], ARGV[3])
  send_notices()
end
return {call('GET', result_key(id)) or 'unknown'}
