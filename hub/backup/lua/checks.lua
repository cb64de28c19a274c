local exam = require 'storage/inspection'

return {['backup-stage'] = exam.expires, ['backup-changed'] = exam.is_a('set')}
