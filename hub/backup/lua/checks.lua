local exam = require 'doctor/exam'

return {['backup-stage'] = exam.expires, ['backup-changed'] = exam.is_a('set')}
