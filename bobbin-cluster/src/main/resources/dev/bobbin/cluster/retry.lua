-- ARGV: id. Returns whether the task was set aside.
if not clear_aside(ARGV[1]) then
  return {'false'}
end
enqueue(ARGV[1], 1)
ring()
return {'true'}
