-- ARGV: worker. Gives back what it holds, and removes it.
if call('ZSCORE', leases, ARGV[1]) then
  for _, pending in ipairs(call('XPENDING', stream, GROUP, '-', '+', ALL, ARGV[1])) do
    give_back(pending[1])
  end
  forget_worker(ARGV[1])
end
return {}
